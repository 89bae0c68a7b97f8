/**
 * Connects the coordinator to the outside. This package turns what YARN, HDFS, the agents and the
 * client say into the coordinator's events, and its actions into calls. It holds no policy.
 */
package io.weft.am.yarn;
