// Stands in for the frame of Plasma's dialogs, which KDE's portal loads even for a screenshot that shows no dialog.
// The real one comes in plasma-workspace, with 200 more packages, among them system services and their users.
import QtQuick 2.15
import QtQuick.Controls 2.15
import QtQuick.Window 2.15

Window {
    property string iconName
    property bool acceptable
    property list<QtObject> actions
    property alias standardButtons: buttons.standardButtons
    readonly property alias dialogButtonBox: buttons
    signal accept
    signal reject

    function present() {}

    DialogButtonBox { id: buttons }
}
