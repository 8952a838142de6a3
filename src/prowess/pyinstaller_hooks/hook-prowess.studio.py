"""Bundle the studio's data files, for programs that import it."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("prowess.studio")
