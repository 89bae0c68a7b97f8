/** Saved models as the client finds and shows them. */
package io.weft.client.model;
