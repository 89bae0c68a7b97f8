/**
 * The master's web port: the job's page, its JSON routes and its Prometheus metrics. Nothing here
 * changes the job. The report of an ended job is the same page with its data inside.
 */
package io.weft.am.web;
