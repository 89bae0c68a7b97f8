/** HDFS's client, adapted for a job that must go on within seconds when a host vanishes. */
package io.weft.core.hdfs;
