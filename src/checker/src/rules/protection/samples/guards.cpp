struct Guard {
    SEXP object;
    explicit Guard(SEXP x) : object(x) { if (object != R_NilValue) PROTECT(object); }
    ~Guard() { if (object != R_NilValue) UNPROTECT(1); }
};

struct Pool {
    int held = 0;
    SEXP add(SEXP x) { PROTECT(x); held++; return x; }
    ~Pool() { UNPROTECT(held); }
};

struct Kept {
    SEXP object;
    explicit Kept(int n) : object(allocVector(INTSXP, n)) { R_PreserveObject(object); }
    ~Kept() { R_ReleaseObject(object); }
};

extern "C" SEXP guarded(SEXP x)
{
    Guard copy(duplicate(x));
    Pool pool;
    SEXP other = pool.add(duplicate(x));
    Kept kept(1);
    R_alloc(1, 1);
    return list3(copy.object, other, kept.object);
}

extern "C" SEXP past_its_guard(SEXP x)
{
    SEXP out;
    {
        Pool pool;
        out = pool.add(duplicate(x));
    }
    R_alloc(1, 1); //~ warning: `out`
    return out;
}

extern "C" SEXP past_its_keeper()
{
    SEXP out = Kept(1).object;
    R_alloc(1, 1); //~ warning: is unprotected while R_alloc()
    return out;
}
