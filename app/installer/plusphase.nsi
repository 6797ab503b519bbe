; The installer, for one user and without an administrator. nsis.py defines the values.
Target amd64-unicode
SetCompressor ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\plusphase"
!define CLASSES "Software\Classes"
!define KIND "plusphase.project"
!define ICON "$INSTDIR\plusphase.ico"
; pythonw has no console, and -I keeps the settings of any other Python out.
!define PYTHONW "$INSTDIR\python\pythonw.exe"
!define ARGUMENTS "-I -m plusphase_app"
!define PROMPT "$SMPROGRAMS\plusphase command prompt.lnk"

Name "plusphase"
Caption "plusphase ${VERSION} Setup"
BrandingText "plusphase ${VERSION}"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\plusphase"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
AllowSkipFiles off

!define MUI_ICON "${BUNDLE}/plusphase.ico"
!define MUI_UNICON "${BUNDLE}/plusphase.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${WORK}/panel.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install plusphase"
!define MUI_WELCOMEPAGE_TEXT "plusphase is a neural-network simulator, with projects and lessons.$\n$\n\
  It is installed for you alone, and needs neither an administrator nor Python.$\n$\n\
  An earlier version is replaced. Your projects, answers and settings are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_LICENSE "${BUNDLE}/Licences.txt"
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "plusphase is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open plusphase now"
!define MUI_FINISHPAGE_RUN_FUNCTION Open
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "plusphase will be removed. Your projects, answers and settings are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse TEXT
  MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

; Windows lets nobody write to a library that is in use. The window is never closed for the user,
; since it may hold unsaved work.
!macro WaitUntilClosed
  ${DoWhile} ${FileExists} "$INSTDIR\python\${PYTHON_DLL}"
    ClearErrors
    FileOpen $0 "$INSTDIR\python\${PYTHON_DLL}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "plusphase is open. Close it, and then press Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RefreshExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    !insertmacro Refuse "plusphase needs Windows 10 or later."
  ${EndIf}
FunctionEnd

Function Open
  SetOutPath "$DOCUMENTS"
  Exec '"${PYTHONW}" ${ARGUMENTS}'
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  ; Only the earlier version knows its own files. Without _?= it would return at once.
  ReadRegStr $2 HKCU "${LISTING}" InstallLocation
  ${If} $2 != ""
  ${AndIf} ${FileExists} "$2\uninstall.exe"
    DetailPrint "Removing the earlier version"
    ClearErrors
    ExecWait '"$2\uninstall.exe" /S /UPGRADE _?=$2' $0
    ${If} ${Errors}
    ${OrIf} $0 != 0
      !insertmacro Refuse "The earlier version in $2 could not be removed. Close it, and try again."
    ${EndIf}
    Delete "$2\uninstall.exe"
    RMDir "$2"
  ${EndIf}

  ; The uninstaller comes first, so that an installation that was cut short can be removed.
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${LISTING}" DisplayName "plusphase"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${LISTING}" Publisher "The plusphase authors"
  WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
  DetailPrint "Copying files"
  SetDetailsPrint none
  File /r "${BUNDLE}/*"
  SetDetailsPrint both

  SetOutPath "$DOCUMENTS"  ; where the shortcuts start
  CreateShortcut "$SMPROGRAMS\plusphase.lnk" "${PYTHONW}" "${ARGUMENTS}" "${ICON}" 0 \
    SW_SHOWNORMAL "" "A neural-network simulator"
  CreateShortcut "${PROMPT}" "$SYSDIR\cmd.exe" '/k ""$INSTDIR\bin\plusphase-prompt.cmd""'

  WriteRegStr HKCU "${CLASSES}\${KIND}" "" "plusphase project"
  WriteRegStr HKCU "${CLASSES}\${KIND}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "${CLASSES}\${KIND}\Application" ApplicationName "plusphase"
  WriteRegStr HKCU "${CLASSES}\${KIND}\Application" ApplicationIcon "${ICON}"
  WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open" FriendlyAppName "plusphase"
  WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open\command" "" '"${PYTHONW}" ${ARGUMENTS} "%1"'
  WriteRegStr HKCU "${CLASSES}\.proj\OpenWithProgids" "${KIND}" ""
  ; emergent and Visual Studio use .proj too. Where one has it, plusphase is under "Open with".
  ReadRegStr $0 HKCU "${CLASSES}\.proj" ""
  ReadRegStr $1 HKLM "${CLASSES}\.proj" ""
  ${If} "$0$1" == ""
    WriteRegStr HKCU "${CLASSES}\.proj" "" "${KIND}"
  ${EndIf}
  !insertmacro RefreshExplorer
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  DetailPrint "Removing files"
  SetDetailsPrint none
  !include "${WORK}/remove.nsh"
  SetDetailsPrint both
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  ; Compiled kernels and formulas. Answers, settings and recovered work lie beside this folder.
  RMDir /r "$LOCALAPPDATA\plusphase\Cache"
  RMDir "$LOCALAPPDATA\plusphase"

  ; An upgrade leaves the shortcuts, or Windows would unpin them.
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /UPGRADE $1
  ${If} ${Errors}
    Delete "$SMPROGRAMS\plusphase.lnk"
    Delete "${PROMPT}"
    ReadRegStr $0 HKCU "${CLASSES}\.proj" ""
    ${If} $0 == "${KIND}"
      DeleteRegValue HKCU "${CLASSES}\.proj" ""
    ${EndIf}
    DeleteRegValue HKCU "${CLASSES}\.proj\OpenWithProgids" "${KIND}"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.proj\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.proj"
    DeleteRegKey HKCU "${CLASSES}\${KIND}"
    DeleteRegKey HKCU "${LISTING}"
    !insertmacro RefreshExplorer
  ${EndIf}
SectionEnd
