<?xml version="1.0" encoding="utf-8"?>
<!-- {{ signature }} -->
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="ja">
  <id>{{ urn(site, channel.stem) }}</id>
  <title type="text">{{ channel.label or "未分類" }}</title>
  <updated>{{ at }}</updated>
  <author><name>furiwake</name></author>
  <generator>furiwake</generator>
  {% for name, story, guess, probability in channel.items %}
  <entry>
    <id>{{ urn(name) }}</id>
    <title type="text">{{ story.headline }}</title>
    <published>{{ story.published }}</published>
    <updated>{{ story.updated }}</updated>
    {% if story.feed_title %}
    <author><name>{{ story.feed_title }}</name></author>
    {% endif %}
    {% if channel.label %}
    <category term="{{ channel.label }}"/>
    {% endif %}
    {% if story.link %}
    <link rel="alternate" href="{{ story.link }}"/>
    <summary type="text">{{ story.summary }}</summary>
    {% else %}
    {# Atom requires content where there is no link. #}
    <content type="text">{{ story.summary }}</content>
    {% endif %}
  </entry>
  {% endfor %}
</feed>
