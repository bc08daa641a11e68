"""From flags and suites to teams and episodes. All that a user can get wrong is found here, before any call."""
