/**
 * What any kind of task finds in its container: YARN's variables, the log files, {@code /proc}, and
 * the shell that ends whatever a task leaves running.
 */
package io.weft.container.host;
