/**
 * Reads what a user's program says of its progress: the reports of the {@code weft} module, and
 * TensorBoard's event files.
 */
package io.weft.container.metrics;
