#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "src/measure/forecast.hpp"
#include "src/results/recorder.hpp"
#include "src/verify/verifier.hpp"

namespace gpubench {

/// Takes points through their life: admit, allocate, verify, sample. Rows may come in any order;
/// one case and one variant are kept ready, so the plan's order is the quickest.
class Runner {
 public:
  /// Sees each point's results once, right or wrong.
  using OnOutput = std::function<void(const Point&, const Arrays& inputs, const Arrays& results)>;

  /// The `repetitions` of each row share the point's time.
  Runner(Environment environment, std::size_t repetitions, Recorder& recorder, OnOutput on_output);

  /// Records the row at `place` and returns its median, or records why the point has none.
  std::optional<double> measure(const Point& point, const RowId& row, std::size_t place);

 private:
  /// What is known of one variant of one series.
  struct History {
    Forecast forecast;
    std::optional<FirstCall> first_call;
    bool first_call_recorded = false;
    double library_load = 0;
  };

  void set_up(const Point& point);
  void require_library(const Point& point);
  void require_time_for_reference(const Point& point);
  void require_time(const Point& point, double calls, std::string_view whose);
  std::unique_ptr<Trial> start_trial(const Point& point, const CaseData& data);
  void verify(const Point& point);
  void give_up(const Point& point, Skipped skip);
  void drop_data();
  History& history_of(const Point& point);

  Environment environment_;
  std::size_t repetitions_;
  Recorder* recorder_;
  OnOutput on_output_;
  std::map<std::string, History> histories_;
  std::set<const Library*> loaded_;
  std::set<const Point*> verified_;
  std::set<const Point*> given_up_;
  std::optional<std::string> gpu_lost_at_;

  std::unique_ptr<CaseData> data_;
  std::unique_ptr<Verifier> verifier_;  ///< of `data_`
  std::unique_ptr<Trial> trial_;
  const Point* ready_ = nullptr;
  double time_for_rows_ = 0;  ///< what verifying the ready point left of --max-time
};

}  // namespace gpubench
