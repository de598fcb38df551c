# Random C routines over R's API. A seed always gives the same routine.
#
# Every function has the same variables, set at its start, so any statement can be left out of a program. A statement
# is a line, or a block with a `head`, a `body` and perhaps an `otherwise`. `scope$kinds` guesses at each variable's
# type, so that most calls return; checked.h refuses the rest. The grammar goes on in the folder `rules`.

trials <- environment()

# Evaluates just one of its arguments.
pick <- function(...) ...elt(sample.int(...length(), 1L))
any_one <- function(choices) choices[[sample.int(length(choices), 1L)]]
chance <- function(share) stats::runif(1L) < share
block <- function(head, body, otherwise = NULL) list(head = head, body = as.list(body), otherwise = otherwise)

locals <- c("a", "b", "c")
vector_types <- c("INTSXP", "INTSXP", "REALSXP", "REALSXP", "STRSXP", "VECSXP", "VECSXP", "VECSXP", "LGLSXP")
rare_types <- c("CPLXSXP", "RAWSXP", "EXPRSXP", "LISTSXP", "LANGSXP", "NILSXP")

# Expressions ----------------------------------------------------------------------------------------------------------

set_locals <- function(scope) locals[scope$kinds != "NILSXP"]
object <- function(scope) any_one(c("x", "x", "y", rep(set_locals(scope), 2L)))
made_object <- function(scope) any_one(c(object(scope), rep(c(scope$last, scope$last, set_locals(scope)), 2L)))
some_type <- function() any_one(if (chance(0.9)) vector_types else rare_types)
word <- function() any_one(c("\"a\"", "\"b\"", "\"u\"", "\"\""))
class_name <- function() any_one(c("\"span\"", "\"factor\"", "\"fit\"", "\"data.frame\"", "\"matrix\""))
index <- function(scope) pick("0", "0", "1", any_one(c("2", scope$counters)), any_one(c("1", scope$counters)), "n")

attribute <- function() {
  pick(
    "R_NamesSymbol", "R_NamesSymbol", "R_DimSymbol", "R_DimNamesSymbol", "R_ClassSymbol", "R_LevelsSymbol",
    "R_RowNamesSymbol", "install(\"unit\")", "install(\"unit\")",
    pick("install(\"note\")", "install(\"note\")", "R_TspSymbol")
  )
}

type_code <- function(scope) {
  if (chance(0.8)) return(some_type())
  pick(sprintf("TYPEOF(%s)", object(scope)), sprintf("(%s ? %s : %s)", condition(scope, 0L), some_type(), some_type()))
}

small_number <- function(scope) {
  pick(
    any_one(as.character(0:3)), any_one(c("1", "2", "3")), any_one(c("n", "m", scope$counters)), "n", "asInteger(k)",
    sprintf("length(%s)", object(scope)), sprintf("length(%s)", object(scope)), rare_number(scope)
  )
}

# A number that an earlier statement may have changed.
watched_number <- function(scope) any_one(c(if (length(scope$watched) == 0L) "n", utils::tail(scope$watched, 3L)))

rare_number <- function(scope) {
  x <- object(scope)
  pick(
    sprintf("LENGTH(%s)", x), sprintf("(int) XLENGTH(%s)", x), sprintf("nrows(%s)", x), sprintf("ncols(%s)", x),
    sprintf("asInteger(%s)", x), "(int) asReal(k)", "asLogical(k)",
    sprintf("INTEGER(%s)[0]", pick("k", "k", of_kind(scope, "INTSXP"))),
    sprintf("nlevels(%s)", x), sprintf("length(getAttrib(%s, %s))", x, attribute()), paste0(scope$name, "_count"),
    sprintf("sizes[%s & 1]", index(scope)), "box.size"
  )
}

number_forms <- c(
  "(%1$s < 0 ? 0 - %1$s : %1$s)", "(%s != 0)", "(%1$s * (%1$s - 1) / 2)", "(unsigned char) %s",
  "(short) (%s * 20000) / 9000",
  "(int) ((unsigned) %s %% 3u)", "(int) ((size_t) %s / 2)", "(int) ((R_xlen_t) %s * 3 / 2)", "(int) ceil(%s / 2.0)",
  "(int) (%s * 0.75)", "(1 << (%s & 3))", "(%s | 1)", "(%s ^ 1)", "(%s & ~1)", "!%s", "(3 - %s)"
)

number <- function(scope, depth = 1L) {
  if (depth == 0L || chance(0.6)) return(small_number(scope))
  left <- number(scope, depth - 1L)
  right <- small_number(scope)
  pick(
    sprintf("(%s %s %s)", left, any_one(c("+", "+", "-", "*")), right),
    pick(sprintf("(%s + 1)", left), sprintf("(%2$s > 0 ? %1$s %3$s %2$s : 1)", left, right, any_one(c("/", "%")))),
    sprintf("(%s %s %s)", left, any_one(c("+", "-", "/", "%", ">>", "&")), any_one(c("1", "2", "3"))),
    sprintf("(%1$s %3$s %2$s ? %1$s : %2$s)", left, right, any_one(c("<", ">"))),
    sprintf("(%s ? %s : %s)", condition(scope, 0L), left, right),
    sprintf(any_one(number_forms), left)
  )
}

predicates <- c(
  "isNull", "isNull", "isReal", "isInteger", "isLogical", "isString", "isNewList", "isNumeric", "isMatrix", "isArray",
  "isFactor", "isVector", "isVectorAtomic", "isObject", "isList", "isPairList", "isFrame", "isS4"
)

condition <- function(scope, depth = 1L) {
  x <- object(scope)
  if (depth > 0L && chance(0.25)) {
    return(sprintf("(%s %s %s)", condition(scope, 0L), any_one(c("&&", "||")), condition(scope, depth - 1L)))
  }
  comparison <- function() any_one(c("<", "<=", "==", "!=", ">", ">"))
  pick(
    sprintf("%s%s(%s)", pick("", "", "!"), any_one(predicates), x), sprintf("%s(%s)", any_one(predicates), x),
    sprintf("TYPEOF(%s) %s %s", x, pick("==", "!="), some_type()),
    sprintf("%s %s %s", number(scope, depth), comparison(), small_number(scope)),
    sprintf("%s %s %s", small_number(scope), comparison(), any_one(as.character(0:3))),
    sprintf("getAttrib(%s, %s) %s R_NilValue", x, attribute(), pick("==", "!=")),
    pick(
      "asLogical(k)", "asLogical(k) == TRUE", "asInteger(k) == NA_INTEGER", sprintf("%s == %s", x, object(scope)),
      sprintf("asReal(%s) %s 1.5", pick("k", x), comparison()), sprintf("inherits(%s, %s)", x, class_name()),
      sprintf("(unsigned) %s < 3u", small_number(scope)), sprintf("strcmp(CHAR(asChar(%s)), %s) == 0", x, word()),
      sprintf("(isReal(%1$s) && LENGTH(%1$s) > %2$s && REAL(%1$s)[%2$s] > 1)", x, index(scope))
    )
  )
}

# Statements on objects ------------------------------------------------------------------------------------------------

assignment <- function(scope, value, kind = "any", target = any_one(locals)) {
  force(value)
  scope$kinds[[target]] <- kind
  scope$last <- target
  sprintf("%s = KEEP(%s);", target, value)
}

# Mostly tests that a variable has a type and an element, unless it is likely to.
guarded <- function(scope, x, type, at, lines) {
  if (chance(if (identical(unname(scope$kinds[x]), type)) 0.4 else if (x %in% locals) 0 else 0.1)) return(lines)
  test <- paste0(sprintf("TYPEOF(%s) == %s", x, type), if (!is.null(at)) sprintf(" && %s < length(%s)", at, x))
  list(block(sprintf("if (%s)", test), lines))
}

of_kind <- function(scope, type) {
  likely <- names(scope$kinds)[scope$kinds == type]
  if (length(likely) > 0L && chance(0.8)) any_one(likely) else object(scope)
}

leaf_value <- function(scope) {
  pick(
    sprintf("ScalarInteger(%s)", number(scope)), "ScalarReal(1.5)", sprintf("mkString(%s)", word()), "R_NilValue",
    sprintf("ScalarLogical(%s)", condition(scope, 0L)), sprintf("allocVector(%s, %s)", some_type(), number(scope)),
    object(scope), object(scope), object(scope), sprintf("duplicate(%s)", object(scope))
  )
}

allocation <- function(scope) {
  type <- type_code(scope)
  sized <- function() assignment(scope, sprintf("allocVector(%s, %s)", type, number(scope, 2L)), type)
  pick(
    sized(), sized(), assignment(scope, sprintf("allocVector(%s, %d)", type, any_one(1:3)), type),
    assignment(scope, sprintf("allocMatrix(%s, %s, %s)", type, number(scope), number(scope)), type),
    assignment(scope, sprintf("mkNamed(%s, labels + %d)", type, any_one(0:2)), type),
    pick(
      assignment(scope, leaf_value(scope)), assignment(scope, sprintf("allocList(%s)", number(scope)), "LISTSXP"),
      assignment(scope, sprintf("alloc3DArray(%s, %s, 2, %s)", type, number(scope), number(scope)), type),
      assignment(scope, sprintf("list2(%s, %s)", object(scope), object(scope)), "LISTSXP"),
      assignment(scope, sprintf("lang2(install(\"list\"), %s)", object(scope)), "LANGSXP")
    )
  )
}

conversion <- function(scope, x = pick(object(scope), made_object(scope))) {
  force(x)
  type <- type_code(scope)
  kind <- if (x %in% locals) scope$kinds[[x]] else "any"
  lines <- pick(
    assignment(scope, sprintf("coerceVector(%s, %s)", x, type), type),
    assignment(scope, sprintf("coerceVector(%s, %s)", x, type), type),
    assignment(scope, sprintf("%s(%s)", pick("duplicate", "shallow_duplicate"), x), kind),
    assignment(scope, sprintf("%s(%s, %s)", pick("lengthgets", "xlengthgets"), x, number(scope)), kind),
    assignment(scope, pick(x, sprintf("%s ? %s : %s", condition(scope), x, object(scope))), kind),
    assignment(scope, sprintf("getAttrib(%s, %s)", x, attribute())),
    pick(
      sprintf("SETLENGTH(%1$s, length(%1$s) / 2);", made_object(scope)),
      assignment(scope, sprintf("run(\"%s\", %s)", any_one(c("list", "c", "invisible")), x)),
      assignment(scope, sprintf("out_of_view(%s, %s)", x, pick("&n", "sizes", "&box.size")))
    )
  )
  if (chance(0.3)) list(block(sprintf("if (isVector(%s))", x), lines)) else lines
}

element_access <- function(scope) {
  types <- c("VECSXP", "VECSXP", "INTSXP", "STRSXP", "LISTSXP")
  type <- any_one(c(types, rep(intersect(scope$kinds, types), 4L)))
  x <- of_kind(scope, type)
  at <- index(scope)
  if (type == "LISTSXP") return(guarded(scope, x, type, NULL, cell_access(scope, x)))
  guarded(scope, x, type, at, switch(type,
    VECSXP = pick(
      sprintf("SET_VECTOR_ELT(%s, %s, %s);", x, at, leaf_value(scope)),
      sprintf("SET_VECTOR_ELT(%s, %s, %s);", x, at, leaf_value(scope)),
      assignment(scope, sprintf("VECTOR_ELT(%s, %s)", x, at))
    ),
    INTSXP = pick(
      sprintf("INTEGER(%s)[%s] = %s;", x, at, small_number(scope)), sprintf("n = INTEGER(%s)[%s];", x, at),
      c(sprintf("data = INTEGER(owner = %s);", x), pick(sprintf("m = data[%s];", at), sprintf("data[%s] = m;", at)))
    ),
    STRSXP = pick(
      sprintf("SET_STRING_ELT(%s, %s, mkChar(%s));", x, at, word()), sprintf("n = LENGTH(STRING_ELT(%s, %s));", x, at),
      assignment(scope, sprintf("ScalarString(STRING_ELT(%s, %s))", x, at), "STRSXP")
    )
  ))
}

cell_access <- function(scope, x) {
  pick(
    assignment(scope, sprintf("%s(%s)", pick("CAR", "CDR", "CADR", "TAG"), x)),
    assignment(scope, sprintf("cons(%s, %s)", object(scope), x), "LISTSXP"),
    sprintf("SETCAR(%s, %s);", x, leaf_value(scope)), sprintf("SET_TAG(%s, install(\"a\"));", x),
    sprintf("SETCDR(%s, %s);", x, pick("R_NilValue", sprintf("list1(%s)", object(scope))))
  )
}

# A vector for an attribute, which is filled before it is set or after.
filled_attribute <- function(scope, x, name, type, size, fill) {
  value <- any_one(setdiff(locals, x))
  made <- assignment(scope, sprintf("allocVector(%s, %s)", type, size), type, value)
  set <- sprintf("setAttrib(%s, %s, %s);", x, name, value)
  if (x %in% locals) scope$last <- x
  if (name != "R_DimSymbol" && chance(0.3)) c(made, set, fill(value)) else c(made, fill(value), set)
}

attribute_change <- function(scope) {
  x <- made_object(scope)
  size <- sprintf("length(%s)", x)
  integers <- function(...) function(v) sprintf("INTEGER(%s)[%d] = %s;", v, seq_len(...length()) - 1L, c(...))
  strings <- function(v) {
    list(block(sprintf("if (length(%s) > 0)", v), sprintf("SET_STRING_ELT(%s, 0, mkChar(%s));", v, word())))
  }
  labels <- function(v) {
    value <- pick(sprintf("allocVector(%s, nrows(%s))", pick("STRSXP", "REALSXP"), x), "allocVector(STRSXP, 0)", "y")
    sprintf("SET_VECTOR_ELT(%s, 0, %s);", v, value)
  }
  counting <- function(v) {
    list(block(sprintf("for (int r = 0; r < length(%s); r++)", v), sprintf("INTEGER(%s)[r] = r + 1;", v)))
  }
  lines <- pick(
    filled_attribute(scope, x, "R_NamesSymbol", "STRSXP", pick(size, size, "1"), strings),
    filled_attribute(scope, x, "R_DimSymbol", "INTSXP", "2", pick(integers(size, "1"), integers("1", size))),
    pick(
      filled_attribute(scope, x, "R_DimSymbol", "INTSXP", "1", integers(size)),
      filled_attribute(scope, x, "R_RowNamesSymbol", "INTSXP", "2",
                       integers("NA_INTEGER", paste("0 -", number(scope)))),
      filled_attribute(scope, x, "R_RowNamesSymbol", "INTSXP", number(scope), counting)
    ),
    list(block(sprintf("if (isArray(%s))", x),
               filled_attribute(scope, x, "R_DimNamesSymbol", "VECSXP", pick("1", "2"), labels))),
    sprintf("setAttrib(%s, %s, %s);", x, pick("install(\"unit\")", "install(\"unit\")", "R_LevelsSymbol", attribute()),
            leaf_value(scope)),
    sprintf("setAttrib(%1$s, %2$s, getAttrib(%3$s, %2$s));", x, attribute(), object(scope)),
    pick(sprintf("setAttrib(%s, R_ClassSymbol, mkString(%s));", x, class_name()),
         sprintf("setAttrib(%s, %s, R_NilValue);", x, attribute())),
    pick(
      sprintf("copyMostAttrib(%s, %s);", object(scope), x),
      sprintf("%sDUPLICATE_ATTRIB(%s, %s);", pick("", "SHALLOW_"), x, object(scope)),
      sprintf("R_do_slot_assign(%s, install(\"note\"), %s);", x, object(scope))
    )
  )
  if (chance(0.6)) list(block(sprintf("if (%s(%s))", pick("isVector", "!isNull"), x), lines)) else lines
}

# An object is put inside another, that one is copied or converted, and then the first is changed.
shared_change <- function(scope) {
  names <- sample(locals)
  type <- any_one(vector_types)
  inner <- assignment(scope, sprintf("allocVector(%s, %s)", type, small_number(scope)), type, names[[1L]])
  holder <- sprintf(pick("both(%s, %s)", "both(%s, %s)", "list2(%s, %s)"), names[[1L]], object(scope))
  outer <- assignment(scope, holder, if (startsWith(holder, "both")) "VECSXP" else "LISTSXP", names[[2L]])
  copy <- pick("duplicate(%s)", "shallow_duplicate(%s)", "lengthgets(%s, 1)", "coerceVector(%s, VECSXP)", "%s")
  copied <- assignment(scope, sprintf(copy, names[[2L]]), scope$kinds[[names[[2L]]]], names[[3L]])
  change <- sprintf("setAttrib(%s, install(\"unit\"), mkString(%s));", names[[1L]], word())
  c(inner, outer, copied, change)
}

# Statements on C's own memory -----------------------------------------------------------------------------------------

memory_access <- function(scope) {
  global <- paste0(scope$name, pick("_kept", "_kept", "_loaded"))
  pick(
    sprintf("%s = %s;", pick("n", "m"), number(scope, 2L)), sprintf("%s = %s;", pick("n", "m"), number(scope, 2L)),
    pick("n++;", "m += n;", sprintf("sizes[%s & 1] = %s;", index(scope), number(scope)), "box.size = n;"),
    pick(sprintf("slots[%s & 1] = %s;", index(scope), object(scope)),
         assignment(scope, sprintf("slots[%s & 1]", index(scope)))),
    pick(sprintf("box.item = %s;", object(scope)), assignment(scope, "box.item")),
    pick(
      "spare = box;", "box = spare;", "memset(sizes, 0, sizeof sizes);", "memcpy(&n, sizes + 1, sizeof n);",
      "memcpy(slots + 1, slots, sizeof *slots);",
      sprintf("*(%s ? &n : sizes) = %s;", condition(scope, 0L), small_number(scope)),
      sprintf("heap[%s & 1] = %s;", index(scope), small_number(scope)), sprintf("n = heap[%s & 1];", index(scope))
    ),
    sprintf("*(%s ? &a : &%s) = %s;", condition(scope, 0L), pick("b", "box.item"), object(scope)),
    pick(
      sprintf("R_PreserveObject(%s_kept = %s);", scope$name, object(scope)),
      sprintf("%s_count = %s;", scope$name, number(scope)),
      list(block(sprintf("if (%s)", global), assignment(scope, global)))
    ),
    if (scope$is_helper) pick(sprintf("*out = %s;", object(scope)), sprintf("*total = %s;", number(scope))) else "m++;"
  )
}

helper_call <- function(scope) {
  if (length(scope$callees) == 0L) return(allocation(scope))
  callee <- any_one(scope$callees)
  if (chance(0.15)) callee <- sprintf("(%s ? %s : %s)", condition(scope, 0L), callee, any_one(scope$callees))
  out <- any_one(locals)
  recursive <- scope$is_helper && chance(0.25)
  call <- sprintf("%s(%s, %s, k, %s, &%s, &m)", if (recursive) scope$own_name else callee, object(scope), object(scope),
                  if (recursive) "depth - 1" else number(scope), out)
  lines <- paste0(assignment(scope, call), sprintf(" (void) KEEP(%s);", out))
  if (recursive) list(block("if (depth > 0 && depth < 4)", lines)) else lines
}

# Control --------------------------------------------------------------------------------------------------------------

leave <- function(scope) sprintf("return DONE(%s);", made_object(scope))

branch <- function(scope, depth) {
  head <- sprintf("if (%s)", condition(scope))
  inner <- function() statements(scope, any_one(1:2), depth - 1L)
  in_loop <- length(scope$counters) > 0L
  cases <- function() {
    by_type <- chance(0.6)
    head <- sprintf("switch (%s)", if (by_type) sprintf("TYPEOF(%s)", object(scope)) else number(scope))
    labels <- c(paste("case", sample(if (by_type) unique(vector_types) else 0:3, 2L)), "default")
    arms <- lapply(labels, function(label) {
      block(paste0(label, ":"), c(inner(), if (chance(0.8)) "break;"))
    })
    block(head, arms)
  }
  list(pick(
    block(head, inner()), block(head, inner(), inner()), block(head, inner(), inner()), cases(),
    block(head, pick(leave(scope), "goto done;", "error(\"no\");",
                     if (in_loop) pick("break;", "continue;") else "m++;"))
  ))
}

# Loops as packages write them: to filter, to grow a vector, to build a pairlist and to walk one.
idiom <- function(scope, i, inner) {
  x <- object(scope)
  made <- any_one(setdiff(locals, x))
  make <- function(value, kind) assignment(scope, value, kind, made)
  over <- function(...) list(block(sprintf("for (int %1$s = 0; %1$s < length(%2$s); %1$s++)", i, x), c(...)))
  sometimes <- function(...) list(block(sprintf("if (%s)", pick(condition(scope), sprintf("%s %% 2", i))), c(...)))
  walk <- sprintf("for (SEXP node = %s; isPairList(node) && node != R_NilValue; node = CDR(node))", x)
  pick(
    c("n = 0;", make(sprintf("allocVector(VECSXP, length(%s))", x), "VECSXP"),
      over(sometimes(sprintf("SET_VECTOR_ELT(%s, n, %s);", made, leaf_value(scope)), "n++;")),
      pick(make(sprintf("lengthgets(%s, n)", made), "VECSXP"), sprintf("SETLENGTH(%s, n);", made))),
    c("n = 0;", make("allocVector(VECSXP, 1)", "VECSXP"),
      over(list(block(sprintf("if (n == length(%s))", made), make(sprintf("lengthgets(%s, 2 * n)", made), "VECSXP"))),
           sprintf("SET_VECTOR_ELT(%s, n, %s);", made, leaf_value(scope)), "n++;")),
    c(make("R_NilValue", "LISTSXP"), over(inner(any_one(0:1)),
                                          make(sprintf("cons(%s, %s)", object(scope), made), "LISTSXP"))),
    list(block(walk, c(sprintf("int %s = m++;", i),
                       pick("n++;", make("CAR(node)", "any"), sprintf("SETCAR(node, %s);", object(scope))),
                       inner(any_one(0:1))))),
    list(block(sprintf("for (int %1$s = 0; n %2$s; %1$s++)", i, pick("> 0", "< m", "!= 3")),
               c(pick("n--;", "n /= 2;", "n++;", "n *= 2;"), inner(1L)))),
    over(sprintf("m += %s;", pick(i, "2", small_number(scope))), inner(any_one(0:1))),
    guarded(scope, x, "VECSXP", NULL, over(make(sprintf("VECTOR_ELT(%s, %s)", x, i), "any"), inner(1L)))
  )
}

loop <- function(scope, depth) {
  i <- c("i", "j", "l")[[length(scope$counters) + 1L]]
  x <- of_kind(scope, "VECSXP")
  head <- pick(
    sprintf("for (int %1$s = 0; %1$s < %2$s; %1$s++)", i, number(scope)),
    sprintf("for (int %1$s = %2$s; %1$s <= %3$s; %1$s += %4$s)", i, pick("0", "1"), small_number(scope),
            pick("1", "2")),
    sprintf("for (int %1$s = %2$s - 1; %1$s >= 0; %1$s--)", i, small_number(scope))
  )
  over <- sprintf("for (int %1$s = %2$s; %1$s < length(%3$s); %1$s++)", i, pick("0", "0", "0", "1"), x)
  scope$counters <- c(scope$counters, i)
  on.exit(scope$counters <- setdiff(scope$counters, i))
  inner <- function(count = any_one(1:3)) statements(scope, count, depth - 1L)
  found <- function() {
    test <- sprintf("if (strcmp(CHAR(STRING_ELT(getAttrib(%s, R_NamesSymbol), %s)), %s) == 0)", x, i, word())
    list(block(test, c(assignment(scope, sprintf("VECTOR_ELT(%s, %s)", x, i)), if (chance(0.8)) "break;")))
  }
  fill <- function() c(inner(any_one(0:1)), sprintf("SET_VECTOR_ELT(%s, %s, %s);", x, i, leaf_value(scope)))
  pick(
    list(block(head, inner())), list(block(head, inner())),
    guarded(scope, x, "VECSXP", NULL, list(block(over, fill()))), idiom(scope, i, inner),
    pick(
      guarded(scope, x, "VECSXP", NULL, list(block(over, found()))),
      list(block(head, list(block(sprintf("if (%s)", condition(scope)), pick("n++;", "m++;"))))),
      guarded(scope, x, "REALSXP", NULL, list(block(head, sprintf("REAL(%s)[%s] = 1;", x, i))))
    )
  )
}

statements <- function(scope, count, depth) {
  statement <- function(ignored) {
    if (chance(scope$effect_share)) return(trials$derive(scope, "effect"))
    as.list(pick(
      allocation(scope), conversion(scope), element_access(scope), attribute_change(scope), attribute_change(scope),
      memory_access(scope), pick(helper_call(scope), element_access(scope)),
      pick(shared_change(scope), c(attribute_change(scope), conversion(scope, scope$last)), memory_access(scope)),
      if (depth > 0L) branch(scope, depth) else conversion(scope),
      if (depth > 0L) loop(scope, depth) else allocation(scope)
    ))
  }
  as.list(do.call(c, lapply(seq_len(count), statement)))
}

# What the rules may ask for.
c_terminals <- list(
  object = object, index = index, small = small_number, attribute = function(scope) attribute(),
  condition = condition, watched = watched_number, type = function(scope) any_one(vector_types),
  word = function(scope) word(),
  latest = function(scope) if (scope$kinds[[scope$last]] == "NILSXP") "x" else scope$last
)
c_rules <- trials$read_rules("effects", "libraries", "callbacks")

c_scope <- function(name, ...) {
  list2env(list(
    name = name, rules = c_rules, terminals = c_terminals, counters = character(), last = "a",
    kinds = c(a = "NILSXP", b = "NILSXP", c = "NILSXP"), ...
  ))
}

generate_function <- function(name, own_name, callees, count, effect_share) {
  scope <- c_scope(name, own_name = own_name, callees = callees, is_helper = own_name != name,
                   effect_share = effect_share)
  start <- if (!chance(effect_share)) pick(allocation(scope), conversion(scope, object(scope)))
  body <- c(as.list(start), statements(scope, count, 2L))
  together <- sprintf("return DONE(both(%s, %s));", scope$last, object(scope))
  counted <- function(size) sprintf("return DONE(both(%s, KEEP(count(%s))));", scope$last, size)
  ending <- if (length(scope$watched) > 0L && chance(0.8)) {
    sprintf("return DONE(measured(%s, %s));", scope$last, toString(c(unique(rev(scope$watched)), "0", "0")[1:3]))
  } else {
    pick(leave(scope), leave(scope), together, counted(pick("n", "m", number(scope, 2L))))
  }
  list(role = if (scope$is_helper) "helper" else "routine", body = body, ending = ending)
}

# A function may name only those before it. Some routines have many effects and are short, since one call that the
# analysis can't follow would hide the rest.
c_program <- function(name) {
  effect_share <- any_one(c(0, 0.15, 0.3, 0.6, 1, 1))
  roles <- setdiff(names(trials$c_roles), c("helper", "routine"))
  functions <- lapply(roles, function(role) {
    list(role = role, body = trials$derive(c_scope(name), paste0("body_", role)))
  })
  names(functions) <- paste0(name, "_", roles)
  helpers <- sprintf("%s_helper_%d", name, seq_len(any_one(c(0L, 0L, 1L, 1L, 2L))))
  for (i in seq_along(helpers)) {
    functions[[helpers[[i]]]] <- generate_function(name, helpers[[i]], helpers[seq_len(i - 1L)], any_one(0:3),
                                                   effect_share)
  }
  count <- any_one(if (effect_share > 0.5) c(1L, 1L, 2L, 3L) else c(2:7, 2:7, 14L))
  functions[[name]] <- generate_function(name, name, helpers, count, effect_share)
  list(functions = functions, loaded = trials$derive_text(c_scope(name), "loaded")$text,
       is_set_on_load = chance(0.3), is_reset_registered = chance(0.5))
}
