/** The interface between the coordinator and each kind of job, and what the drivers share. */
package io.weft.am.coordinator.driver;
