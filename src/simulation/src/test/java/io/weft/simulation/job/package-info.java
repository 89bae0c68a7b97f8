/** What a kind of job must supply. Each kind has a package below this one. */
package io.weft.simulation.job;
