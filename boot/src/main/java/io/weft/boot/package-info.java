/**
 * Where the client and every container start. These classes alone are compiled for Java 8, so they
 * name the rest of Weft only as text, and call it once they know that this Java can load it.
 */
package io.weft.boot;
