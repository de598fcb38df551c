# A type drawn as a tree, one row for each value, with equal lengths in the same colour.

plot.RType <- function(x, main = NULL, maxRows = 60, ...) {
  draw_tree(attr(x, "shapes"), list(), main, maxRows)
  invisible(x)
}

plot.SextantSignature <- function(x, main = NULL, maxRows = 60, ...) {
  main <- main %||% x[["writtenAs"]] %||% x[["name"]]
  draw_tree(attr(compReturnType(x), "shapes"), as.list(x[["relatedLengths"]]), main, maxRows)
  invisible(x)
}

draw_tree <- function(shapes, groups, main, max_rows) {
  rows <- fewer_rows(checked(.Call(wrap__type_rows, shapes, groups)), max(2, check_positive(max_rows, "maxRows")))
  pieces <- lapply(rows, row_pieces)
  depths <- column(rows, "depth", NA_integer_)
  saved <- graphics::par(mar = c(0.5, 0.5, if (is.null(main)) 0.5 else 2.5, 0.5))
  on.exit(graphics::par(saved))
  graphics::plot.new()
  graphics::title(main, adj = 0)

  # From here on, x is in the widths of a digit and y counts rows.
  cell <- c(graphics::strwidth("0", "inches"), 1.5 * graphics::par("csi"))
  measure <- function(text, font) graphics::strwidth(text, "inches", font = font) / cell[[1L]]
  widths <- lapply(pieces, function(row) mapply(measure, row$text, row$font) + ifelse(is.na(row$fill), 1, 1.8))
  room <- graphics::par("pin") / cell
  cex <- min(1.3, room / c(max(3 * depths + vapply(widths, sum, 0)), length(rows)))
  graphics::plot.window(c(0, room[[1L]] / cex), c(room[[2L]] / cex + 0.5, 0.5), xaxs = "i", yaxs = "i")
  for (y in seq_along(rows)) {
    if (depths[[y]] > 0L) {
      parent <- max(which(depths[seq_len(y)] < depths[[y]]))
      graphics::lines(3 * depths[[y]] - c(2, 2, 0.2), c(parent + 0.4, y, y), col = "grey55")
    }
    row <- pieces[[y]]
    right <- 3 * depths[[y]] + cumsum(widths[[y]])
    left <- right - widths[[y]]
    graphics::rect(left + 0.15, y - 0.38, right - 0.15, y + 0.38, col = row$fill, border = NA)
    graphics::text((left + right) / 2, y + 0.16, row$text, adj = c(0.5, 0), col = row$ink, font = row$font, cex = cex)
  }
}

# The deepest rows go first, then the last.
fewer_rows <- function(rows, most) {
  if (length(rows) <= most) return(rows)
  kept <- sort(order(column(rows, "depth", NA_integer_))[seq_len(most - 1)])
  c(rows[kept], list(list(depth = 0L, facts = sprintf("and %d more rows", length(rows) - length(kept)))))
}

row_pieces <- function(row) {
  piece <- function(text, ink = "black", fill = NA_character_, font = 1L) {
    text <- gsub("[[:cntrl:]]", " ", as.character(text[nzchar(text)]))
    if (length(text) == 0L) return(NULL)
    text <- ifelse(nchar(text) > 48L, paste0(substr(text, 1L, 45L), "..."), text)
    data.frame(text, ink, fill, font)
  }
  fills <- size_colours(column(row[["sizes"]], "hue", NA_real_))
  rbind(
    piece(row[["label"]], font = 2L),
    piece(row[["head"]]),
    piece(column(row[["sizes"]], "text"), fill = fills),
    piece(unlist(row[["facts"]]), "darkgreen"),
    piece(sprintf("only if %s", row[["when"]]), "grey40"),
    piece(row[["unknown"]], "darkorange4", font = 3L)
  )
}

size_colours <- function(hues) {
  ifelse(is.na(hues), "grey90", grDevices::hcl(hues, 42, 86))
}
