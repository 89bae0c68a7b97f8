/**
 * Hadoop's file systems, adapted for a job that must start soon, and go on within seconds when a
 * host vanishes.
 */
package io.weft.core.hdfs;
