"""`fitted_cl`: partial views that are grown from, and fitted to, all stored experience."""
