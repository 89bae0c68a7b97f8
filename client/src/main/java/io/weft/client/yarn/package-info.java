/** Talks to the ResourceManager, and refuses a job that the cluster could certainly never run. */
package io.weft.client.yarn;
