// The window. It arranges the views and connects them.
#pragma once

#include "app/gui/window/dialogprompter.h"
#include "app/gui/window/filecommands.h"
#include "app/gui/window/runcommands.h"

#include <QMainWindow>

namespace rdmascope {

class ActivityBar;
class ListTabs;
class PathPanel;
class ResultTabs;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    MainWindow();
    ~MainWindow() override;

    Workbench& bench() { return m_bench; }
    RunCommands& runCommands() { return m_run; }
    FileCommands& fileCommands() { return m_files; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void arrange();
    void foldPanels();
    void connectRuns();
    void connectFiles();
    void connectTopology();
    void connectCompare();
    void exportRuns(std::vector<std::shared_ptr<const Run>> runs);

    // These are in menus.cpp.
    void makeMenus();
    void fillFileMenu(QMenu& menu, QToolBar& bar);
    void fillRunMenu(QMenu& menu, QToolBar& bar);
    void fillViewMenu(QMenu& menu, QToolBar& bar);
    void fillHelpMenu(QMenu& menu);
    void copyCommand();

    DialogPrompter m_prompter;
    Workbench m_bench;
    Banner* m_banner;
    PlanPanel* m_plan;
    PathPanel* m_path;
    ResultTabs* m_results;
    ListTabs* m_lists;
    ActivityBar* m_activity;
    QAction* m_showsPlan = nullptr;
    QAction* m_showsPath = nullptr;
    QAction* m_showsLists = nullptr;
    QAction* m_fillsWindow = nullptr;
    QWidget* m_manual = nullptr; // made when it is first opened
    RunCommands m_run;
    FileCommands m_files;
};

} // namespace rdmascope
