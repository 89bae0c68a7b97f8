/** The job's page. */
package io.weft.am.web;
