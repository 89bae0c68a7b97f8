/**
 * What every Weft process shares: JSON, exit codes, the masking of secrets, and the spelling of
 * numbers, times and sizes in messages.
 */
package io.weft.core;
