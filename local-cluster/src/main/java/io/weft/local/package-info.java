/**
 * YARN and HDFS in one process on loopback, and the commands that use them: {@code cluster}, {@code
 * demo} and {@code submit --local}. Containers are real processes.
 *
 * <p>This package runs beside weft.jar, in which Guava, Gson, Netty and Commons CLI are relocated.
 * Here those names mean Hadoop's copies, so none may appear in a call to Weft's other packages.
 */
package io.weft.local;
