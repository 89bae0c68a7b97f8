/**
 * Starts JVMs sooner, with archives of shared classes. {@link io.weft.core.jvm.LaunchOptions} finds
 * the archive for a JVM that is about to start, and {@link io.weft.core.jvm.ArchiveMaker} makes one
 * that is missing. Whatever goes wrong here may cost time, but must not fail a job.
 *
 * <p>The look-up runs in a short-lived JVM before each container and each {@code bin/weft}. So it
 * uses no library, no log and no lambda, whose loading would take longer than all its work.
 */
package io.weft.core.jvm;
