// Everything that the page says, as [Japanese, English].
const WORDING = {
  otherLanguage: ["English", "日本語"],
  about: ["{0} チャンネル・修正 {1} 件", "Channels: {0} · Corrections: {1}"],
  tabText: ["文章を試す", "Try a text"],
  tabTable: ["表を振り分ける", "Sort a table"],
  tabHistory: ["修正の履歴", "Corrections"],
  text: ["文章", "Text"],
  paste: ["記事の見出しや本文を貼り付けてください", "Paste a headline or an article"],
  notStored: ["修正しない限り、文章は保存されません。", "Nothing is stored unless you correct it."],
  example: ["例文を入れる", "Use an example"],
  channel: ["チャンネル", "Channel"],
  evidence: ["判定の根拠", "Evidence"],
  row: ["データの {0} 行目", "Data row {0}"],
  speaksFor: ["「{0}」の根拠", "for {0}"],
  choose: ["正しいチャンネルを押すと学習します。", "Press the right channel to teach the model."],
  chooseByKey: ["数字キーで選択、Enter で 1 番目に確定。", "Choose by number; Enter confirms the first."],
  otherLabel: ["ほかのチャンネル・新しいチャンネル", "Another or a new channel"],
  teach: ["登録", "Teach"],
  blank: ["文章が空です", "The text is blank"],
  unknown: ["知っている語がありません", "No known words"],
  ruled_out: ["当てはまるチャンネルがありません", "Every channel is ruled out"],
  unsorted: ["判定なし", "No answer"],
  saved: ["「{0}」として保存しました。", "Saved as {0}."],
  undone: ["修正を取り消しました。", "The correction was undone."],
  undo: ["取り消す", "Undo"],
  drop: ["CSV・Excel ファイルをここにドロップ", "Drop a CSV file or a workbook here"],
  dropHint: ["押して選ぶこともできます（10 MB まで）", "or press to choose one, up to 10 MB"],
  reading: ["読み込みの設定", "Reading options"],
  textColumns: ["文章の列（カンマ区切り）", "Text columns, with commas"],
  sheet: ["シート", "Sheet"],
  encoding: ["文字コード", "Encoding"],
  automatic: ["自動", "automatic"],
  readAgain: ["読み直す", "Read again"],
  working: ["処理しています…", "Working…"],
  fileSize: ["{0} 行・文章の列: {1}", "Rows: {0} · Text: {1}"],
  download: ["振り分けた表をダウンロード", "Download the sorted table"],
  review: ["自信のない行から確認", "Least certain rows first"],
  finished: ["最後の行まで確認しました。", "That was the last row."],
  previous: ["前へ", "Back"],
  next: ["次へ", "Next"],
  historyHint: ["いま有効な修正です（新しい順に 100 件まで）。", "The newest 100 corrections in force."],
  noHistory: ["修正はまだありません。", "No corrections yet."],
  export: ["学習データとして書き出す", "Export as training rows"],
  token: ["アクセストークン", "Access token"],
  tokenHint: ["このサーバーの管理者にお尋ねください。", "Whoever runs this server has it."],
  wrongToken: ["トークンが違います。", "That token is wrong."],
  open: ["開く", "Open"],
  unreachable: ["サーバーに接続できません。", "The server cannot be reached."],
  tooLarge: ["10 MB を超えています。分割してください。", "That is over 10 MB. Split it."],
  refused: ["処理できませんでした。{0}", "{0}"],
};

let language = localStorage.getItem("furiwake-language") ?? navigator.language;
const isJapanese = () => language.startsWith("ja");

export function say(key, ...values) {
  return WORDING[key][isJapanese() ? 0 : 1].replace(/\{(\d)\}/g, (_, at) => values[at]);
}

// A node remembers its key and values, so that changing the language needs no request.
export function saying(node, key, ...values) {
  Object.assign(node.dataset, { say: key, values: JSON.stringify(values) });
  node.textContent = say(key, ...values);
  return node;
}

export function translate() {
  document.documentElement.lang = isJapanese() ? "ja" : "en";
  for (const node of document.querySelectorAll("[data-say]")) {
    node.textContent = say(node.dataset.say, ...JSON.parse(node.dataset.values ?? "[]"));
  }
  for (const node of document.querySelectorAll("[data-hint]")) {
    node.placeholder = say(node.dataset.hint);
  }
}

export function switchLanguage() {
  language = isJapanese() ? "en" : "ja";
  localStorage.setItem("furiwake-language", language);
  translate();
}
