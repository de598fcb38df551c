rules! {}
