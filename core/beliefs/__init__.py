"""From a reading to something worth attention: event, evidence, belief, notable event."""
