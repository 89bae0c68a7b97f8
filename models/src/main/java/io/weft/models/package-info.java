/** The built-in trainers, written against {@code io.weft.api} as a user's would be. */
package io.weft.models;
