/**
 * Stand-ins for YARN, the network, the file system, processes and threads, around the real master.
 * They know no kind of job.
 */
package io.weft.simulation.cluster;
