/**
 * A job's settings. {@link io.weft.core.settings.Options} is the one table from which flags, {@code
 * weft.*} keys, the help text and the reference page are all made.
 */
package io.weft.core.settings;
