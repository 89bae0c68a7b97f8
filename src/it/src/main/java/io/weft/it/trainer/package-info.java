/** A user's own trainer, shipped with {@code --jars}, through which a test steers a job's tasks. */
package io.weft.it.trainer;
