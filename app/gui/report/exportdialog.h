// Choosing a report's format, seeing it as it will be, and saving or copying it.
#pragma once

#include "app/gui/charts/picture.h"
#include "app/gui/state/jobs.h"
#include "core/report/document.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QScrollArea;
class QStackedLayout;

namespace rdmascope {

class Banner;

class ExportDialog : public QDialog {
    Q_OBJECT
public:
    // At least one run. The first is the baseline.
    ExportDialog(std::vector<std::shared_ptr<const Run>> runs, RateUnit unit, QWidget* parent = nullptr);

    // What Save does once a file is chosen. It closes the dialog, or shows why it could not.
    void saveAs(const QString& file);

signals:
    void previewed();
    void saved(const QString& file);

private:
    QLayout* makeOptions();
    QLayout* makeContentOptions();
    QString ending() const;
    std::optional<block::Figure::Kind> chart() const;
    ReportOptions options() const;
    void rebuild();
    void preview();
    void showPictures(std::vector<Picture> pictures);
    void askToSave();
    void copy();

    std::vector<std::shared_ptr<const Run>> m_runs;
    RateUnit m_unit;
    std::shared_ptr<const Report> m_report; // nothing while it is being made
    int m_generation = 0;

    QComboBox* m_format;
    QComboBox* m_chart;
    QLineEdit* m_title;
    QCheckBox* m_anonymize;
    QPlainTextEdit* m_sendersText;
    std::map<Section, QCheckBox*> m_sections;
    Banner* m_banner;
    QStackedLayout* m_previews;
    QScrollArea* m_pictures;
    QPlainTextEdit* m_text;
    QPushButton* m_copy;
    QPushButton* m_save;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
