/** Makes the job's status, its summary and the data of its page. Nothing here decides anything. */
package io.weft.am.coordinator.status;
