#include "src/report/report.hpp"

#include "src/io/strings.hpp"
#include "src/report/machine_text.hpp"
#include "src/report/sections.hpp"

namespace gpubench {
namespace {

std::string section_text(const Section& section) {
  std::string text = paragraph(section.name + ": " + section.subject) + '\n';
  if (!section.times.columns.empty()) text += console_text(section.times) + '\n';
  for (const std::string& note : section.notes) text += paragraph(note, 2);
  if (!section.findings.empty()) text += '\n';
  for (const auto& [verdict, reason] : section.findings) {
    text += paragraph(verdict, 2) + (reason.empty() ? "" : paragraph(reason, 6));
  }
  return text;
}

}  // namespace

std::string console_report(const Results& results) {
  if (results.rows.empty()) return "";
  std::string text;
  for (const std::string& line : machine_lines(results)) text += paragraph(line);
  for (const Section& section : sections_of(results)) text += '\n' + section_text(section);
  if (const auto summary = summary_of(results)) {
    text += '\n' + paragraph("Summary: " + summary->subject) + '\n' + console_text(summary->grid);
  }
  return results.interrupted ? text + '\n' + paragraph(interrupted_note) : text;
}

}  // namespace gpubench
