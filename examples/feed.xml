<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>サンプル新聞</title>
    <link>https://example.com/</link>
    <description>A sample feed. Its items are model-written, and every event in them is invented.</description>
    <language>ja</language>
    <item>
      <title>逆転サヨナラ本塁打で5連勝、首位に0.5ゲーム差</title>
      <link>https://example.com/news/1</link>
      <guid>https://example.com/news/1</guid>
      <pubDate>Tue, 13 Jan 2026 21:00:00 +0900</pubDate>
      <description>プロ野球は各地で6試合が行われ、2位のみなとドルフィンズが九回に4番打者の3ランで逆転勝ちした。先発投手は七回2失点と好投した。</description>
    </item>
    <item>
      <title>新作映画「灯台守の夏」、公開3日で興行収入8億円</title>
      <link>https://example.com/news/2</link>
      <guid>https://example.com/news/2</guid>
      <pubDate>Tue, 13 Jan 2026 20:13:00 +0900</pubDate>
      <description>主演の俳優と監督が都内の劇場で舞台あいさつに立ち、撮影の思い出を語った。主題歌を担当した人気バンドも駆けつけた。</description>
    </item>
    <item>
      <title>行列の先は煮干しの一杯　商店街に新しいラーメン店</title>
      <link>https://example.com/news/3</link>
      <guid>https://example.com/news/3</guid>
      <pubDate>Tue, 13 Jan 2026 19:26:00 +0900</pubDate>
      <description>3種類の煮干しでとったスープに自家製の細麺を合わせる。ランチ限定のチャーシュー丼も人気で、店主は「香りを味わってほしい」と話す。</description>
    </item>
    <item>
      <title>折りたたみスマホの新機種、AIが通話をその場で翻訳</title>
      <link>https://example.com/news/4</link>
      <guid>https://example.com/news/4</guid>
      <pubDate>Tue, 13 Jan 2026 18:39:00 +0900</pubDate>
      <description>新型プロセッサーを搭載し、通信なしでも生成AIのアプリが動く。バッテリーは2割長持ちし、OSの更新は7年間提供される。</description>
    </item>
    <item>
      <title>補正予算案が衆院を通過　野党は修正を要求</title>
      <link>https://example.com/news/5</link>
      <guid>https://example.com/news/5</guid>
      <pubDate>Tue, 13 Jan 2026 17:52:00 +0900</pubDate>
      <description>与党などの賛成多数で可決され、参院に送られた。首相は国会で早期成立への協力を求め、野党は予算委員会での集中審議を要求している。</description>
    </item>
    <item>
      <title>日経平均が3日続伸、円安で輸出関連株に買い</title>
      <link>https://example.com/news/6</link>
      <guid>https://example.com/news/6</guid>
      <pubDate>Tue, 13 Jan 2026 17:05:00 +0900</pubDate>
      <description>東京株式市場では自動車や機械の銘柄が上昇した。企業の決算が市場予想を上回り、長期金利の落ち着きも投資家の安心感につながった。</description>
    </item>
    <item>
      <title>国連安保理、停戦を求める決議を採択</title>
      <link>https://example.com/news/7</link>
      <guid>https://example.com/news/7</guid>
      <pubDate>Tue, 13 Jan 2026 16:18:00 +0900</pubDate>
      <description>国境地帯で続く武力衝突をめぐり、米国や中国、欧州各国が賛成した。現地では難民が増えており、隣国の大統領が和平協議の仲介を申し出た。</description>
    </item>
    <item>
      <title>住宅街で火事、木造2棟が全焼　住民は避難し無事</title>
      <link>https://example.com/news/8</link>
      <guid>https://example.com/news/8</guid>
      <pubDate>Tue, 13 Jan 2026 15:31:00 +0900</pubDate>
      <description>未明に近所の人から119番通報があり、火は約3時間後に消し止められた。警察と消防が現場を調べ、出火の原因を捜査している。</description>
    </item>
    <item>
      <title>【コラム】手紙を書かなくなった私たちへ</title>
      <link>https://example.com/news/9</link>
      <guid>https://example.com/news/9</guid>
      <pubDate>Tue, 13 Jan 2026 14:44:00 +0900</pubDate>
      <description>引き出しの奥から祖母のはがきが出てきた。返事を待つ時間も会話の一部だったのだと思う。便利さと引き換えに、私たちは何を手放したのだろうか。</description>
    </item>
    <item>
      <title>サッカー女子、延長戦を制して決勝へ</title>
      <link>https://example.com/news/10</link>
      <guid>https://example.com/news/10</guid>
      <pubDate>Tue, 13 Jan 2026 13:57:00 +0900</pubDate>
      <description>全国選手権の準決勝は1対1で延長に入り、途中出場のFWが決勝ゴールを決めた。監督は「選手が最後まで走った」と初優勝へ意欲を見せた。</description>
    </item>
    <item>
      <title>5人組アイドルが初のドームツアー　新アルバムも発売</title>
      <link>https://example.com/news/11</link>
      <guid>https://example.com/news/11</guid>
      <pubDate>Tue, 13 Jan 2026 13:10:00 +0900</pubDate>
      <description>デビュー10周年のライブでファンに発表した。メンバーが出演する連続ドラマの主題歌など、新曲6曲を収録する。</description>
    </item>
    <item>
      <title>冬限定、いちご尽くしのパフェが老舗カフェに登場</title>
      <link>https://example.com/news/12</link>
      <guid>https://example.com/news/12</guid>
      <pubDate>Tue, 13 Jan 2026 12:23:00 +0900</pubDate>
      <description>朝摘みのいちごにピスタチオのアイスと生クリームを重ねた。甘さ控えめのケーキや焼き菓子は、テイクアウトでも楽しめる。</description>
    </item>
    <item>
      <title>家庭用ルーターに脆弱性、ソフトウェアの更新を呼びかけ</title>
      <link>https://example.com/news/13</link>
      <guid>https://example.com/news/13</guid>
      <pubDate>Tue, 13 Jan 2026 11:36:00 +0900</pubDate>
      <description>外部から不正にアクセスされるおそれがあり、開発元が修正版のファームウェアを公開した。パソコンやスマートフォンの設定画面から適用できる。</description>
    </item>
    <item>
      <title>知事選が告示、現職と新人2人が立候補</title>
      <link>https://example.com/news/14</link>
      <guid>https://example.com/news/14</guid>
      <pubDate>Tue, 13 Jan 2026 10:49:00 +0900</pubDate>
      <description>与党が推薦する現職に、野党が支援する元県議らが挑む。各党は幹事長らを応援に送り、次の衆院選の前哨戦と位置づけている。</description>
    </item>
    <item>
      <title>中堅スーパー2社が経営統合へ　売上高は5000億円規模</title>
      <link>https://example.com/news/15</link>
      <guid>https://example.com/news/15</guid>
      <pubDate>Tue, 13 Jan 2026 10:02:00 +0900</pubDate>
      <description>物価高と人件費の上昇で利益が伸び悩むなか、仕入れと物流を共通化する。来春に持ち株会社を設立し、上場を維持する方針だ。</description>
    </item>
    <item>
      <title>EU首脳会議、移民の受け入れ分担で合意できず</title>
      <link>https://example.com/news/16</link>
      <guid>https://example.com/news/16</guid>
      <pubDate>Tue, 13 Jan 2026 09:15:00 +0900</pubDate>
      <description>ブリュッセルでの協議は深夜に及んだが、加盟国の溝は埋まらなかった。フランスとドイツは来月の外相会談で妥協案を探る。</description>
    </item>
    <item>
      <title>大雪で高速道路が通行止め　気象庁が警戒を呼びかけ</title>
      <link>https://example.com/news/17</link>
      <guid>https://example.com/news/17</guid>
      <pubDate>Tue, 13 Jan 2026 08:28:00 +0900</pubDate>
      <description>日本海側を中心に雪が強まり、県内では車12台がからむ事故で3人がけがをした。JRの在来線も始発から運転を見合わせている。</description>
    </item>
    <item>
      <title>【コラム】「何もしない休日」のすすめ</title>
      <link>https://example.com/news/18</link>
      <guid>https://example.com/news/18</guid>
      <pubDate>Tue, 13 Jan 2026 07:41:00 +0900</pubDate>
      <description>予定のない一日を、もったいないと感じるのはなぜだろう。筆者は先週、時計を外して散歩してみた。人生には余白も必要なのかもしれない。</description>
    </item>
  </channel>
</rss>
