/**
 * A job's output and checkpoint folders, as the client sees them: where they lie, who owns them,
 * the lock that submissions take, and what an ended job has left there.
 */
package io.weft.client.folders;
