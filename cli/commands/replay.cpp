#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "commands.hpp"
#include "last_words.hpp"
#include "sparsum/detail/capture.hpp"
#include "wording.hpp"

namespace sparsum::cli {
namespace {

/// Returns the text with `to` in place of each `from`.
std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

using detail::Capture;
using detail::CapturedLaunch;
using detail::Replayed;
using Outcome = Replayed::Outcome;

std::optional<std::string> edited_text(const std::optional<std::string>& path) {
  if (!path) return std::nullopt;
  std::ostringstream contents;
  if (!(contents << std::ifstream(*path, std::ios::binary).rdbuf())) {
    throw Error(ErrorKind::file,
                fmt::format("replay: {} is empty, or cannot be read", printable(*path)));
  }
  // Remove the CR line ends and the byte-order mark that editors on other systems write.
  const std::string text = replaced(replaced(contents.str(), "\r\n", "\n"), "\r", "\n");
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// A compiler's messages keep their lines.
std::string printable_lines(const std::string& text) {
  std::string lines;
  std::istringstream all(replaced(text, "\t", " "));
  for (std::string line; std::getline(all, line);) {
    lines.append(lines.empty() ? "" : "\n").append(line.empty() ? line : printable(line));
  }
  return lines;
}

Json json_of(const CapturedLaunch& launch) {
  return {{"number", launch.number},         {"operation", launch.operation},
          {"kernel", launch.kernel},         {"device", launch.device},
          {"model", launch.model},           {"groups", launch.groups},
          {"group_size", launch.group_size}, {"bytes", launch.bytes},
          {"finished", launch.is_finished}};
}

Report::Row row_of(const CapturedLaunch& launch, std::string_view remark) {
  return {std::to_string(launch.number),
          fmt::format("{:<14} {:<18} {}", printable(launch.operation), launch.kernel, remark)};
}

Report list(const std::vector<CapturedLaunch>& launches) {
  Report report{{{"launches", Json::array()}}};
  for (std::string_view device; const CapturedLaunch& launch : launches) {
    if (std::exchange(device, launch.device) != launch.device) {
      report.rows.push_back({"recorded on", printable(launch.device + ", " + launch.model)});
    }
    report.json["launches"].push_back(json_of(launch));
    report.rows.push_back(row_of(
        launch, fmt::format("{} x {} threads, {}{}", grouped(launch.groups), launch.group_size,
                            in_bytes(launch.bytes), launch.is_finished ? "" : ", unfinished")));
  }
  return report;
}

std::string worded(const detail::Difference& difference) {
  return fmt::format("{}[{}] is {}, and was recorded as {} ({} {})", difference.buffer,
                     difference.element, difference.replayed, difference.recorded,
                     grouped(difference.count),
                     difference.count == 1 ? "element differs" : "elements differ");
}

std::string worded(const Replayed& result) {
  switch (result.outcome) {
    case Outcome::same:
      return "as recorded";
    case Outcome::differs:
      return "differs: " + worded(result.differences.front());
    case Outcome::unchecked:
      return "runs, but " + result.reason;
    case Outcome::cannot_run:
      return "cannot run here: " + printable_lines(result.reason);
    case Outcome::fails:
      break;
  }
  return "fails: " + printable_lines(result.reason);
}

void add_result(Report& report, const CapturedLaunch& launch, Replayed result) {
  constexpr std::array outcomes = {"same", "differs", "unchecked", "cannot_run", "fails"};
  Json json = json_of(launch);
  json["outcome"] = outcomes[static_cast<size_t>(result.outcome)];
  if (!result.reason.empty()) json["reason"] = result.reason;
  std::string remark = worded(result);
  if (std::vector<double>& seconds = result.seconds; !seconds.empty()) {
    std::ranges::sort(seconds);
    json["seconds"] = seconds[seconds.size() / 2];
    remark += fmt::format("; {} (from {} to {})", in_seconds(seconds[seconds.size() / 2]),
                          in_seconds(seconds.front()), in_seconds(seconds.back()));
  }
  report.rows.push_back(row_of(launch, remark));
  json["differences"] = Json::array();
  for (const detail::Difference& difference : result.differences) {
    if (!json["differences"].empty()) report.rows.push_back({"", "and " + worded(difference)});
    json["differences"].push_back({{"buffer", difference.buffer},
                                   {"element", difference.element},
                                   {"recorded", difference.recorded},
                                   {"replayed", difference.replayed},
                                   {"count", difference.count}});
  }
  report.json["launches"].push_back(json);
}

Device device_for(const std::optional<std::string>& name) {
  if (name) return Device(*name);
  const Device best = Device::best();
  return best.kind() == DeviceKind::cpu ? Device("opencl:0") : best;
}

Report run(Capture& capture, const std::vector<CapturedLaunch>& launches,
           const ReplayArguments& arguments) {
  const detail::ReplayOptions options{edited_text(arguments.kernel), arguments.repeat};
  const Device device = device_for(arguments.device);
  Report report{
      {{"device", device.name()}, {"first_difference", nullptr}, {"launches", Json::array()}},
      {{"device", fmt::format("{}, {}", device.name(), device.model())}}};
  int64_t left_out = 0;
  for (const CapturedLaunch& launch : launches) {
    const Activity activity(fmt::format("launch {}, {}", launch.number, launch.kernel), device);
    const LastWords last_words(
        fmt::format("{}sparsum: replay: launch {} ({}) fails: it crashed\n",
                    report.failure ? fmt::format("sparsum: {}\n", *report.failure) : "",
                    launch.number, launch.kernel));
    const Replayed result = capture.replay(launch.number, device, options);
    add_result(report, launch, result);
    if (result.outcome == Outcome::cannot_run) ++left_out;
    if (!report.failure &&
        (result.outcome == Outcome::differs || result.outcome == Outcome::fails)) {
      report.json["first_difference"] = launch.number;
      report.failure =
          fmt::format("replay: launch {} ({}) {}", launch.number, launch.kernel, worded(result));
    }
    if (result.outcome == Outcome::fails) break;
  }
  if (!report.failure && left_out > 0) {
    report.failure = fmt::format("replay: {} of {} launches cannot run on {}", left_out,
                                 launches.size(), device.name());
  }
  return report;
}

Report emit(const Capture& capture, const ReplayArguments& arguments) {
  Output output = arguments.output;
  if (!output.is_wanted()) output.name = "-";
  output.reserve();
  const auto edited = edited_text(arguments.kernel);
  const std::string text = arguments.emit == "ptx"
                               ? capture.ptx(*arguments.launch, edited, arguments.architecture)
                               : edited.value_or(capture.text(*arguments.launch));
  output.write([&](detail::Sink& sink) { sink.write(text); });
  return {};
}

}  // namespace

Report replay(const ReplayArguments& arguments) {
  Capture capture(arguments.folder);
  if (arguments.emit) return emit(capture, arguments);
  const auto launches =
      arguments.launch ? std::vector{capture.launch(*arguments.launch)} : capture.launches();
  Report report =
      arguments.launch || arguments.all ? run(capture, launches, arguments) : list(launches);
  if (arguments.launch) {
    for (const auto& [name, type, value] : capture.arguments(*arguments.launch)) {
      report.json["arguments"].push_back({{"name", name}, {"type", type}, {"value", value}});
      report.rows.push_back({"", fmt::format("  {} {} = {}", type, name, value)});
    }
  }
  report.json["stopped"] = capture.stopped().empty() ? Json() : Json(capture.stopped());
  if (!capture.stopped().empty()) report.rows.push_back({"stopped", printable(capture.stopped())});
  return report;
}

}  // namespace sparsum::cli
