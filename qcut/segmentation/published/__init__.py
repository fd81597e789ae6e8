"""Q-Cut, Segmented Q-Cut and Extended Segmented Q-Cut, as Bal's thesis (2022) gives them."""
