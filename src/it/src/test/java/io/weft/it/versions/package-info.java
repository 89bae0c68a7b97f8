/** The same jar on other releases of Hadoop and Java, which {@code environments.sh} installs. */
package io.weft.it.versions;
