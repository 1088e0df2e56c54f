#include "foreign/series_rules.hpp"

namespace sched::grammar {

ast::Series read_series(const Excerpt& source) {
  ast::Series series{.span = source.span()};
  const series_rules::UnfoldedText unfolded{source.text, source.span()};
  series_rules::SeriesReader reader{unfolded, series};
  run_grammar<series_rules::content>(unfolded.text(), reader);
  return series;
}

}  // namespace sched::grammar
