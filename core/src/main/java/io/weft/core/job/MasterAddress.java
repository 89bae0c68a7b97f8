package io.weft.core.job;

import io.weft.core.net.Address;

/** Where one attempt of the ApplicationMaster listens. */
public record MasterAddress(int attempt, Address address) {}
