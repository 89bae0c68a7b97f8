/** What any kind of task finds in its container: YARN's variables, log files, and the sweeper. */
package io.weft.container.host;
