/**
 * What users and their scripts read about a job: its status, its events and its summary. The
 * records' component names are the JSON field names, so none may be renamed or removed.
 */
package io.weft.core.status;
