#include "app/gui/report/exportdialog.h"

#include "app/gui/report/formats.h"
#include "app/gui/report/pages.h"
#include "app/gui/theme/banner.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/preferencefile.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QStackedLayout>

namespace rdmascope {
namespace {

constexpr auto reportFormats =
    std::to_array<std::pair<const char*, const char*>>({{"Web page", "html"},
                                                        {"PDF", "pdf"},
                                                        {"Markdown", "md"},
                                                        {"Charts as SVG", "svg"},
                                                        {"Charts as PNG", "png"},
                                                        {"CSV", "csv"},
                                                        {"JSON", "json"},
                                                        {"Prometheus text", "prom"},
                                                        {"JUnit XML", "xml"}});

// Drawn when it is first seen, so a long report opens at once.
class Sheet : public QWidget {
public:
    explicit Sheet(Picture picture) : m_picture(std::move(picture)) {
        setAccessibleName(m_picture.title);
        setFixedSize(m_picture.size.toSize());
    }

protected:
    void paintEvent(QPaintEvent*) override {
        if (m_image.isNull()) m_image = imageOf(m_picture, devicePixelRatioF());
        QPainter painter(this);
        painter.drawImage(rect(), m_image);
        painter.setPen(colours().border);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }

private:
    Picture m_picture;
    QImage m_image;
};

} // namespace

ExportDialog::ExportDialog(std::vector<std::shared_ptr<const Run>> runs, RateUnit unit, QWidget* parent)
    : QDialog(parent),
      m_runs(std::move(runs)),
      m_unit(unit),
      m_format(new QComboBox),
      m_chart(new QComboBox),
      m_title(new QLineEdit),
      m_anonymize(new QCheckBox("&Anonymize")),
      m_sendersText(new QPlainTextEdit),
      m_banner(new Banner),
      m_previews(new QStackedLayout),
      m_pictures(new QScrollArea),
      m_text(new QPlainTextEdit) {
    setWindowTitle("Export a report");
    resize(900, 690);
    m_pictures->setAccessibleName("Preview");
    m_pictures->setAlignment(Qt::AlignHCenter);
    m_text->setAccessibleName("Preview");
    m_text->setReadOnly(true);
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_previews->addWidget(m_pictures);
    m_previews->addWidget(m_text);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_copy = buttons->addButton("&Copy", QDialogButtonBox::ActionRole);
    m_save = buttons->addButton("&Save…", QDialogButtonBox::AcceptRole);
    setLook(m_save, "primary");
    connect(m_copy, &QPushButton::clicked, this, &ExportDialog::copy);
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::askToSave);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* column = new QVBoxLayout(this);
    column->addLayout(makeOptions());
    column->addLayout(makeContentOptions());
    column->addLayout(m_previews, 1);
    column->addWidget(m_banner);
    column->addWidget(buttons);
    rebuild();
}

QLayout* ExportDialog::makeOptions() {
    for (const auto& [caption, suffix] : reportFormats) m_format->addItem(caption, suffix);
    m_format->setCurrentIndex(std::max(m_format->findData(preferenceFile().value("report/format")), 0));
    m_format->setAccessibleName("Format");
    m_chart->addItem("curves and matrices");
    for (const auto* name : namesOf(block::Figure::Kind{})) m_chart->addItem(name);
    m_chart->setAccessibleName("Chart");
    m_title->setAccessibleName("Title");
    m_anonymize->setToolTip(
        "Keeps figures, models, versions and tuning. Replaces names, addresses, commands and paths, and "
        "leaves out notes and logs.");
    m_anonymize->setChecked(preferenceFile().value("report/anonymize").toBool());
    connect(m_anonymize, &QCheckBox::toggled, this,
            [](bool ticked) { preferenceFile().setValue("report/anonymize", ticked); });
    connect(m_format, &QComboBox::currentIndexChanged, this, &ExportDialog::preview);
    connect(m_chart, &QComboBox::currentIndexChanged, this, &ExportDialog::preview);
    connect(m_title, &QLineEdit::textChanged, this, &ExportDialog::rebuild);
    connect(m_anonymize, &QCheckBox::toggled, this, &ExportDialog::rebuild);

    auto* row = new QHBoxLayout;
    row->addWidget(plainLabel("Format", TextRole::Muted));
    row->addWidget(m_format);
    row->addWidget(m_chart);
    row->addWidget(plainLabel("Title", TextRole::Muted));
    row->addWidget(m_title, 1);
    row->addWidget(m_anonymize);
    return row;
}

QLayout* ExportDialog::makeContentOptions() {
    m_sendersText->setAccessibleName("Your own text");
    m_sendersText->setPlaceholderText("Your own words for page 1: what you saw, and what you ask");
    m_sendersText->setTabChangesFocus(true);
    m_sendersText->setFixedHeight(fontMetrics().lineSpacing() * 3);
    connect(m_sendersText, &QPlainTextEdit::textChanged, this, &ExportDialog::rebuild);

    auto* sections = new QHBoxLayout;
    for (const auto section : everyValueOf<Section>()) {
        const auto name = qt(nameOf(section));
        auto* box = m_sections[section] = new QCheckBox(name.left(1).toUpper() + name.mid(1));
        box->setChecked(true);
        connect(box, &QCheckBox::toggled, this, &ExportDialog::rebuild);
        sections->addWidget(box);
    }
    sections->addStretch();
    auto* column = new QVBoxLayout;
    column->addWidget(m_sendersText);
    column->addLayout(sections);
    return column;
}

QString ExportDialog::ending() const {
    return "." + m_format->currentData().toString();
}

std::optional<block::Figure::Kind> ExportDialog::chart() const {
    return enumNamed<block::Figure::Kind>(m_chart->currentText().toStdString());
}

ReportOptions ExportDialog::options() const {
    std::set<Section> sections;
    for (const auto& [section, box] : m_sections)
        if (box->isChecked()) sections.insert(section);
    return {m_title->text().trimmed().toStdString(), m_anonymize->isChecked(), m_unit,
            m_sendersText->toPlainText().toStdString(), sections};
}

// Until the new report is there nothing can be saved, so names cannot slip out just after Anonymize is
// ticked.
void ExportDialog::rebuild() {
    m_report.reset();
    preview();
    m_jobs.replace([runs = m_runs,
                    chosen = options()] { return std::make_shared<const Report>(makeReport(runs, chosen)); },
                   [this, generation = ++m_generation](std::shared_ptr<const Report> report) {
                       if (generation != m_generation) return;
                       m_report = std::move(report);
                       m_title->setPlaceholderText(qt(m_report->title));
                       preview();
                   });
}

void ExportDialog::preview() {
    constexpr std::size_t longestPreview = 200000;
    const bool charts = ending() == ".svg" || ending() == ".png";
    m_chart->setVisible(charts);
    const bool isDocument = ending() == ".html" || ending() == ".pdf" || ending() == ".md";
    m_sendersText->setEnabled(isDocument);
    for (const auto& [section, box] : m_sections) box->setEnabled(isDocument || charts);
    m_banner->hide();
    m_save->setEnabled(m_report != nullptr);
    m_copy->setEnabled(m_report && ending() != ".html" && ending() != ".pdf");
    if (!m_report) return;
    if (const auto text = textOf(*m_report, ending().toStdString())) {
        m_text->setPlainText(qt(text->substr(0, longestPreview)));
        m_previews->setCurrentWidget(m_text);
    } else if (!charts) {
        showPictures(pagesOf(*m_report));
    } else if (const auto picture = chartsOf(*m_report, chart())) {
        showPictures({*picture});
    } else {
        showPictures({});
        m_banner->say(Tone::Info, qt(picture.error().message()));
        m_save->setEnabled(false);
        m_copy->setEnabled(false);
    }
    emit previewed();
}

void ExportDialog::showPictures(std::vector<Picture> pictures) {
    const int scrolled = m_pictures->verticalScrollBar()->value();
    auto* sheets = new QWidget;
    auto* column = new QVBoxLayout(sheets);
    column->setSpacing(12);
    for (auto& picture : pictures) column->addWidget(new Sheet(std::move(picture)));
    m_pictures->setWidget(sheets);
    m_pictures->verticalScrollBar()->setValue(scrolled);
    m_previews->setCurrentWidget(m_pictures);
}

void ExportDialog::askToSave() {
    QFileDialog dialog(this, "Save the report", preferenceFile().value("report/folder").toString(),
                       QString("%1 (*%2)").arg(m_format->currentText(), ending()));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(ending());
    dialog.selectFile("rdmascope-report" + ending());
    if (dialog.exec() == QDialog::Accepted) saveAs(dialog.selectedFiles().front());
}

void ExportDialog::saveAs(const QString& file) {
    if (const auto done = saveReport(m_report ? *m_report : makeReport(m_runs, options()), file, chart());
        !done)
        return m_banner->say(done.error());
    auto settings = preferenceFile();
    settings.setValue("report/folder", QFileInfo(file).absolutePath());
    settings.setValue("report/format", m_format->currentData());
    emit saved(file);
    accept();
}

void ExportDialog::copy() {
    if (const auto text = textOf(*m_report, ending().toStdString()))
        QGuiApplication::clipboard()->setText(qt(*text));
    else if (const auto picture = chartsOf(*m_report, chart()))
        QGuiApplication::clipboard()->setImage(imageOf(*picture));
    m_banner->say(Tone::Good, "Copied to the clipboard.");
}

} // namespace rdmascope
