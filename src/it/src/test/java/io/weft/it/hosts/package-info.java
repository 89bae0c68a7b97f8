/**
 * Jobs on a cluster of several hosts and accounts, made of Linux namespaces on one machine. The
 * tests need root, and run in the JVM that {@code src/it/hosts/bin/java} starts.
 */
package io.weft.it.hosts;
