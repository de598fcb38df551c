//! What R code says about native code.
