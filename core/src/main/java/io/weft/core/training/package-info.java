/** Values about a job's rows and its model, which the master and the tasks both use. */
package io.weft.core.training;
