/**
 * All that Weft knows of each framework that a user's own program can name. To add one, write a
 * subclass of {@link io.weft.core.framework.Framework} and list it in {@link
 * io.weft.core.framework.Frameworks}.
 */
package io.weft.core.framework;
