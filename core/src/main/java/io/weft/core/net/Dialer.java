package io.weft.core.net;

/** Makes outgoing links. */
public interface Dialer {
  /** Returns at once; the listener hears later that the link is open, or closed. */
  Link dial(Address address, Link.Listener listener);
}
