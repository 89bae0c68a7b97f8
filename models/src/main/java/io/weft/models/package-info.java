/**
 * The built-in models, and {@link io.weft.models.Model}, which makes one of them or a user's own
 * from its name and parameters. The models use nothing of Weft but {@code io.weft.api}.
 */
package io.weft.models;
