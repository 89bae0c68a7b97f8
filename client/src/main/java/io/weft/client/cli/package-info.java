/**
 * What every command needs of its process: arguments and settings, the login, the terminal, signals
 * and exit codes. It knows nothing of jobs.
 */
package io.weft.client.cli;
