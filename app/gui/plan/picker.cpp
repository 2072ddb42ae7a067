#include "app/gui/plan/picker.h"

#include "app/gui/theme/advice.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"

#include <QAbstractItemView>
#include <QStandardItemModel>
#include <QStylePainter>
#include <QStyledItemDelegate>
#include <QWheelEvent>

namespace rdmascope {
namespace {

constexpr int reasonRole = Qt::UserRole;

class ChoiceDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        auto size = QStyledItemDelegate::sizeHint(option, index) + QSize(16, 6);
        if (const auto reason = index.data(reasonRole).toString(); !reason.isEmpty())
            size = {std::max(size.width(),
                             std::min(QFontMetrics(drawingFont(11)).horizontalAdvance(reason) + 24, 640)),
                    size.height() + 14};
        return size;
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto reason = index.data(reasonRole).toString();
        auto upper = option;
        if (!reason.isEmpty()) upper.rect.adjust(0, 0, 0, -14);
        QStyledItemDelegate::paint(painter, upper, index);
        const QRect line(option.rect.left() + 14, upper.rect.bottom() - 3, option.rect.width() - 18, 16);
        painter->save();
        painter->setFont(drawingFont(11));
        painter->setPen(colours().muted);
        painter->drawText(line, Qt::AlignVCenter,
                          painter->fontMetrics().elidedText(reason, Qt::ElideRight, line.width()));
        painter->restore();
    }
};

} // namespace

Picker::Picker(const QString& name, PlanDraft& draft) {
    setAccessibleName(name);
    setItemDelegate(new ChoiceDelegate(this));
    setStyleSheet("QComboBox { combobox-popup: 0; }"); // a list below the box, which can scroll
    setMaxVisibleItems(18);
    setFocusPolicy(Qt::StrongFocus);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(this, &QComboBox::activated, this, [this, &draft](int index) {
        if (const auto apply = m_choices.at(index).apply) draft.edit(apply);
    });
}

void Picker::setChoices(PickerChoices choices) {
    m_choices = std::move(choices);
    auto* items = qobject_cast<QStandardItemModel*>(model());
    items->setRowCount(static_cast<int>(m_choices.size()));
    std::string lastRefusal;
    for (int row = 0; const auto& choice : m_choices) {
        if (!items->item(row)) items->setItem(row, new QStandardItem);
        auto* item = items->item(row);
        auto itemFont = font();
        itemFont.setBold(!choice.apply && choice.refusal.empty());
        item->setText(qt(choice.text));
        item->setFont(itemFont);
        item->setEnabled(choice.apply && choice.refusal.empty());
        const auto refusal = inWindowWords(choice.refusal);
        const auto help = refusal.isEmpty() ? inWindowWords(choice.help) : refusal;
        item->setToolTip(plainToolTip(help));
        item->setAccessibleDescription(refusal);
        // A reason that holds for several in a row is given once.
        item->setData(std::exchange(lastRefusal, choice.refusal) == choice.refusal ? QString() : refusal,
                      reasonRole);
        if (choice.chosen) {
            if (currentIndex() != row) setCurrentIndex(row);
            setToolTip(plainToolTip((qt(choice.text) + "\n" + help).trimmed()));
        }
        ++row;
    }
}

void Picker::showPopup() {
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 16);
    QComboBox::showPopup();
}

void Picker::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    // The tint means that the first choice, which is the default, has been changed.
    option.state.setFlag(QStyle::State_MouseOver, currentIndex() > 0);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    const auto field =
        style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
    option.currentText = fontMetrics().elidedText(option.currentText, Qt::ElideRight, field.width() - 2);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

// Scrolling the panel must not change the plan on the way.
void Picker::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

} // namespace rdmascope
