/**
 * Drives a user's own program: gives out ranks, restarts them, and saves their steps and output.
 */
package io.weft.am.coordinator.program;
