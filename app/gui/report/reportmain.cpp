#include "app/gui/report/reportmain.h"

#include "app/gui/report/formats.h"
#include "core/base/printable.h"
#include "core/import/open.h"

#include <QCommandLineParser>

#include <iostream>

namespace rdmascope {
namespace {

void writeRequestedReport(const QStringList& arguments) {
    QCommandLineParser parser;
    parser.addOptions({{{"o", "output"}, "", "file"},
                       {"title", "", "text"},
                       {"text", "", "text"},
                       {"sections", "", "list"},
                       {"tolerance", "", "percent"},
                       {"chart", "", "kind"},
                       {"anonymize", ""},
                       {"bytes", ""}});
    if (!parser.parse(QStringList("rdmascope-gui") + arguments) || !parser.isSet("output") ||
        parser.positionalArguments().isEmpty())
        throw Error(FailureKind::Usage, "--report needs files and --output.", "See: rdmascope report --help");
    std::vector<std::string> files;
    for (const auto& file : parser.positionalArguments()) files.push_back(file.toStdString());
    ReportOptions options{.title = parser.value("title").toStdString(),
                          .anonymize = parser.isSet("anonymize"),
                          .unit = parser.isSet("bytes") ? RateUnit::Bytes : RateUnit::Bits,
                          .text = parser.value("text").toStdString()};
    if (parser.isSet("sections"))
        options.sections = valueOrThrow(parseSections(parser.value("sections").toStdString()));
    if (parser.isSet("tolerance"))
        options.tolerance = valueOrThrow(parseTolerance(parser.value("tolerance").toStdString()));
    const auto report = makeReport(openRuns(files), options);
    valueOrThrow(saveReport(report, parser.value("output"),
                            enumNamed<block::Figure::Kind>(parser.value("chart").toStdString())));
}

} // namespace

int reportMain(const QStringList& arguments) {
    try {
        writeRequestedReport(arguments);
        return 0;
    } catch (const Error& error) {
        std::cerr << "rdmascope: " << printableLine(error.what()) << '\n';
        return error.failure().kind == FailureKind::Usage ? 2 : 1;
    }
}

} // namespace rdmascope
