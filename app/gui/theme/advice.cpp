#include "app/gui/theme/advice.h"

#include "app/gui/theme/plaintext.h"

#include <QRegularExpression>

namespace rdmascope {
namespace {

QString inQuotes(const QString& text) {
    return "“" + text + "”";
}

// The word after a flag may be its value, or only the sentence's next word.
bool isValueOf(const SettingSpec& spec, const QString& word) {
    if (word.startsWith('\'') || (spec.name == key::device && word == "all")) return true;
    const bool takesAnyText = spec.type == SettingType::Text && !spec.check;
    return !takesAnyText && Settings().set(spec.name, word.toStdString()).has_value();
}

QString inPlaceOfFlag(const QRegularExpressionMatch& flag) {
    const auto name = flag.captured("name");
    const auto rest = flag.captured("gap") + flag.captured("word");
    if (name == "resume") return "Resume, in the list of runs" + rest;
    if (name == "vary") return inQuotes("Vary") + rest;

    static const QRegularExpression onOneNode(R"(^(.+):([a-z-]+)=(.+)$)");
    const auto own = onOneNode.match(flag.captured("word"));
    if (const auto* spec = findSetting(own.captured(2).toStdString()); spec && name == "on")
        return inQuotes(labelWithoutUnit(*spec) + ": " + own.captured(3)) + " for " + own.captured(1);
    if (name == "on") return "a setting for one node" + rest;

    const auto* spec = findSetting(name.toStdString());
    if (!spec) return flag.captured();
    if (flag.captured("gap") == "=" || (!rest.isEmpty() && isValueOf(*spec, flag.captured("word"))))
        return inQuotes(labelWithoutUnit(*spec) + ": " + flag.captured("word").remove('\''));
    return inQuotes(labelWithoutUnit(*spec)) + rest;
}

} // namespace

QString inWindowWords(const QString& message) {
    static const QRegularExpression parts(
        R"(`(?<command>[^`]*)`|"[^"]*"|)" // other programs' commands and messages
        R"((?<![^\s(])(?:rdmascope run )?--(?<name>[a-z][a-z-]*))"
        R"((?:(?<gap>=| (?!--))(?<word>'[^']*'|[^\s`"]*[^\s.,;:)`"]))?)");
    QString result;
    qsizetype done = 0;
    for (const auto& part : parts.globalMatch(message)) {
        result += message.mid(done, part.capturedStart() - done);
        if (part.hasCaptured("name"))
            result += inPlaceOfFlag(part);
        else
            result += part.hasCaptured("command") ? inQuotes(part.captured("command")) : part.captured();
        done = part.capturedEnd();
    }
    return result + message.mid(done);
}

QString inWindowWords(const std::string& message) {
    return inWindowWords(qt(message));
}

QString labelWithoutUnit(const SettingSpec& spec) {
    return qt(spec.label).section(" (", 0, 0);
}

} // namespace rdmascope
