// A report as one HTML file.
#include "core/report/document.h"

#include "core/base/text.h"
#include "core/report/markup.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

constexpr std::string_view styleSheet = R"(
body { margin: 0 auto; max-width: 780px; padding: 32px 20px 48px; color: #1d232b; background: #fff;
       font: 15px/1.45 system-ui, "Segoe UI", Roboto, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 26px; line-height: 1.2; margin: 0 0 4px; }
h2 { font-size: 19px; margin: 36px 0 12px; padding-bottom: 4px; border-bottom: 1px solid #d5dae1; break-after: avoid; }
h3 { font-size: 15px; margin: 24px 0 6px; break-after: avoid; }
p { margin: 6px 0; }
nav { margin: 8px 0 20px; font-size: 13px; }
nav a { margin-right: 14px; color: #0b62b0; text-decoration: none; display: inline-block; }
aside { margin: 12px 0; padding: 6px 14px; border-left: 4px solid #0b62b0; background: #f1f6fb; break-inside: avoid; }
aside.good { border-color: #1a7f4b; background: #f0f8f3; }
aside.warning { border-color: #b26a00; background: #fdf7ec; }
aside.bad { border-color: #c0292b; background: #fcf1f1; }
.table { overflow-x: auto; margin: 12px 0; }
table { border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; text-align: left; vertical-align: top; }
th { border-bottom: 1px solid #9aa3ae; }
tbody tr:nth-child(even) { background: #f5f6f8; }
.number { text-align: right; }
td.number, td.short { white-space: nowrap; }
.muted, figcaption { color: #5c6673; }
td.good { color: #1a7f4b; font-weight: 600; }
td.warning { color: #b26a00; font-weight: 600; }
td.bad { color: #c0292b; font-weight: 600; }
p.muted, figcaption { font-size: 13px; }
pre { margin: 6px 0 12px; padding: 8px 12px; background: #f5f6f8; font-size: 12.5px; white-space: pre-wrap; }
figure { margin: 16px 0; break-inside: avoid; }
figure svg { display: block; margin: auto; max-width: 100%; height: auto; }
@media print { nav { display: none; } body { padding: 0; } }
)";

struct HtmlWriter {
    const std::function<std::string(const block::Figure&)>& draw;
    std::string body;
    std::string contents;
    int sections = 0;

    void operator()(const block::Heading& heading) {
        if (heading.minor) {
            body += fmt::format("<h3>{}</h3>\n", markupText(heading.text));
            return;
        }
        body += fmt::format("<h2 id=\"section-{}\">{}</h2>\n", ++sections, markupText(heading.text));
        contents += fmt::format("<a href=\"#section-{}\">{}</a>", sections, markupText(heading.text));
    }

    void operator()(const block::Paragraph& paragraph) {
        body += fmt::format("<p class=\"{}\">{}</p>\n", nameOf(paragraph.mark), markupText(paragraph.text));
    }

    void operator()(const block::Callout& callout) {
        body += fmt::format("<aside class=\"{}\">", nameOf(callout.mark));
        for (const auto& line : callout.lead)
            body += fmt::format("<p><strong>{}</strong></p>", markupText(line));
        for (const auto& line : callout.lines) body += fmt::format("<p>{}</p>", markupText(line));
        body += "</aside>\n";
    }

    void operator()(const block::Table& table) {
        constexpr std::size_t shortText = 22; // reads better unbroken
        body += "<div class=\"table\"><table><thead><tr>";
        for (std::size_t column = 0; column < table.header.size(); ++column)
            body += fmt::format("<th{}>{}</th>", column < table.textColumns ? "" : " class=\"number\"",
                                markupText(table.header[column]));
        body += "</tr></thead><tbody>\n";
        for (const auto& row : table.rows) {
            body += "<tr>";
            for (std::size_t column = 0; column < row.size(); ++column) {
                const auto& cell = row[column];
                const auto* textClass = cell.text.size() <= shortText ? " short" : "";
                body +=
                    fmt::format("<td class=\"{}{}\">{}</td>", nameOf(cell.mark),
                                column >= table.textColumns ? " number" : textClass, markupText(cell.text));
            }
            body += "</tr>\n";
        }
        body += "</tbody></table></div>\n";
    }

    void operator()(const block::Code& code) {
        body += fmt::format("<pre>{}</pre>\n", markupText(code.text));
    }

    void operator()(const block::Figure& figure) {
        const auto svg = draw(figure);
        if (!contains(svg, "<svg")) return;
        body += fmt::format("<figure>{}{}</figure>\n", svg.substr(svg.find("<svg")),
                            figure.caption.empty()
                                ? ""
                                : fmt::format("<figcaption>{}</figcaption>", markupText(figure.caption)));
    }
};

} // namespace

std::string htmlOf(const Report& report, const std::function<std::string(const block::Figure&)>& draw) {
    HtmlWriter writer{draw};
    for (const auto& block : report.blocks) std::visit(writer, block);
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<p class="muted">{2}</p>
<nav>{3}</nav>
{4}</body>
</html>
)",
                       markupText(report.title), styleSheet, markupText(report.byline), writer.contents,
                       writer.body);
}

} // namespace rdmascope
